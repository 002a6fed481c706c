export default {
  backtracking: { pieces: ["a", "b"], limit: 100, check: (text) => /^(a+)+$/.test(text) },
};
