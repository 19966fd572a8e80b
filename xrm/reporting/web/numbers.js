// Figures as text, and typed text as numbers. NaN is a figure that the result does not state.

const SHOWN_DECIMALS = 4; // as on the command line
const TINY = 0.001; // below this, four decimals would leave one digit or none
const LARGE = 100; // from here, decimals are only noise
const PROSE_DIGITS = 3; // significant digits in a sentence
const SMALLEST_P_VALUE = 1e-300; // a float cannot hold much less
const RULE_NOUNS = ["rule", "rules"];
const GROUPING = new Intl.NumberFormat("en");
const TYPED_NUMBER = /^([+-]?(?:\d+\.?\d*|\.\d+))(?:e([+-]?\d{1,3}))?\s*(%?)$/i;
const WITH_THOUSANDS = /^[1-9]\d{0,2}(,\d{3})+(\.\d*)?$/;

function grouped(number) {
  return GROUPING.format(number);
}

// `nouns` are the singular and the plural.
function counted(number, nouns) {
  return `${grouped(number)} ${number === 1 ? nouns[0] : nouns[1]}`;
}

// `decimals` says how far a rounded figure is good.
function figureText(value, decimals = Infinity) {
  if (value === null || Number.isNaN(value)) return "–";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  if (decimals <= SHOWN_DECIMALS) return value.toFixed(decimals);
  if (value !== 0 && Math.abs(value) < TINY) return value.toExponential(1);
  return value.toFixed(SHOWN_DECIMALS);
}

function countText(count) {
  return Number.isFinite(count) ? grouped(count) : figureText(null);
}

function pValueText(value) {
  return value !== null && value < SMALLEST_P_VALUE ? `< ${SMALLEST_P_VALUE}` : figureText(value);
}

function shortNumber(value) {
  if (!Number.isFinite(value)) return figureText(value);
  if (value !== 0 && Math.abs(value) < TINY / 100) return value.toExponential(0);
  if (Math.abs(value) >= LARGE) return grouped(Math.round(value));
  return String(Number(value.toPrecision(PROSE_DIGITS)));
}

// A share that is not 1 never reads as 100%.
function percentText(share) {
  const text = shortNumber(100 * share);
  return text === "100" && share < 1 ? "over 99.9%" : `${text}%`;
}

// Reads "0.5", "0,5", "50%", "1,200" or "1e-5". Gives null for an empty text, and NaN for any other.
function typedNumber(text) {
  const typed = text.trim();
  if (!typed) return null;
  const withPoint = WITH_THOUSANDS.test(typed) ? typed.replaceAll(",", "") : typed.replace(",", ".");
  const match = TYPED_NUMBER.exec(withPoint);
  if (!match) return NaN;
  // Moving the exponent is exact, where dividing by 100 is not.
  const [, digits, exponent = 0, percentSign] = match;
  const number = Number(`${digits}e${Number(exponent) - (percentSign ? 2 : 0)}`);
  return Number.isFinite(number) ? number : NaN;
}

function finiteOrNull(number) {
  return Number.isFinite(number) ? number : null;
}
