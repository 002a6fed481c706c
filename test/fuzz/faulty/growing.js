export default {
  growing: { pieces: ["a"], limit: 4096, check: (text) => [...text].map(() => [...text.repeat(20)]) },
};
