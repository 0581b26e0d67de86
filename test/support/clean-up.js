const pending = [];
let current;

export function startTest(test) {
  current = test;
}

/** Ends the current test as skipped, by throwing. */
export function skipTest() {
  current.skip();
}

/** Runs `step` when the current test is over, later steps first. It is given that test. */
export function afterTest(step) {
  pending.push(step);
}

export async function cleanUp(test) {
  for (const step of pending.splice(0).reverse()) await step(test);
}
