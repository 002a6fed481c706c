/** Options for a costly test that stays beside its kin: `npm run test:slow` runs it, and `npm test` does not. */
export const slow = { tags: ["slow"] };
