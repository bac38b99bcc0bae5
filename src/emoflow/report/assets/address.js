// The reader's place: the open conversation, the chosen turn, the filters and the order.
// It is kept in the address after "#", so that reload, Back and a shared link return to it.

// A frame, as in a notebook, may not change its address.
let usesAddress = window === top;

const placeInAddress = () => Object.fromEntries(new URLSearchParams(usesAddress ? location.hash.slice(1) : ""));
const addressOf = (place) => `#${new URLSearchParams(Object.entries(place).filter(([, value]) => value))}`;

// With `isNewStep`, Back returns to the place before this one.
function writeAddress(place, isNewStep) {
  if (!usesAddress) return;
  if (isNewStep) history.pushState(null, "", addressOf(place));
  else history.replaceState(null, "", addressOf(place));
}
