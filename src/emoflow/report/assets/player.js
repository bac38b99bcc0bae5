// Plays one turn at a time. The audio is stored in the page.

let playing = null;

const playLabel = (turn) => (playing?.turn === turn ? "■ Stop" : "▶ Play");

function playButton(turn, tabindex) {
  function click(event) {
    event.stopPropagation();
    const wasPlaying = playing?.turn === turn;
    stopPlaying();
    if (wasPlaying) return;
    const audio = new Audio(`data:audio/mpeg;base64,${turn.mp3}`);
    const stop = () => playing?.audio === audio && stopPlaying();
    playing = { turn, audio };
    audio.addEventListener("ended", stop);
    audio.play().catch(stop);
    updatePlayButtons(turn);
  }
  return html("button", { type: "button", class: "play", tabindex, "data-plays": turn.id, click }, playLabel(turn));
}

function stopPlaying() {
  if (!playing) return;
  const { turn, audio } = playing;
  playing = null;
  audio.pause();
  updatePlayButtons(turn);
}

function updatePlayButtons(turn) {
  for (const button of document.querySelectorAll(`[data-plays="${turn.id}"]`)) button.textContent = playLabel(turn);
}
