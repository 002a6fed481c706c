// Preloaded into `bf` by tests: stops the wall clock.
Date.now = () => Number(process.env.TEST_FROZEN_TIME);
