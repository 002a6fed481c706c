export default {
  throwing: { pieces: ["%", "41"], limit: 100, check: (text) => decodeURIComponent(text) },
};
