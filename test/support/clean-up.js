const pending = [];

/** Runs `step` when the current test is over, later steps first. */
export function afterTest(step) {
  pending.push(step);
}

afterEach(async () => {
  for (const step of pending.splice(0).reverse()) await step();
});
