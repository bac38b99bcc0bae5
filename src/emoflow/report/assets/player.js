// Playing a turn, one at a time. Its sound is inside the page.

let playing = null;

const playLabel = (turn) => (playing?.turn === turn ? "■ Stop" : "▶ Play");

function playButton(turn, tabindex) {
  function click(event) {
    event.stopPropagation();
    const wasThis = playing?.turn === turn;
    stopPlaying();
    if (wasThis) return;
    const audio = new Audio(`data:audio/mpeg;base64,${turn.mp3}`);
    const stop = () => playing?.audio === audio && stopPlaying();
    playing = { turn, audio };
    audio.addEventListener("ended", stop);
    audio.play().catch(stop);
    relabel(turn);
  }
  return html("button", { type: "button", class: "play", tabindex, "data-plays": turn.id, click }, playLabel(turn));
}

function stopPlaying() {
  if (!playing) return;
  const { turn, audio } = playing;
  playing = null;
  audio.pause();
  relabel(turn);
}

function relabel(turn) {
  for (const button of document.querySelectorAll(`[data-plays="${turn.id}"]`)) button.textContent = playLabel(turn);
}
