// Lends `import()` to the bundle, which runs from cached code and so has none of its own.
module.exports = (url) => import(url);
