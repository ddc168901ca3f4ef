/** What one part of the soak measured, and each promise that it saw broken. */
export class Findings {
  figures = [];
  violations = [];

  note(name, value) {
    this.figures.push([name, String(value)]);
  }

  expect(isMet, violation) {
    if (!isMet) this.violations.push(violation);
  }

  /** Takes what `work` throws as a violation, so that the soak goes on. */
  async attempt(label, work) {
    try {
      await work();
    } catch (error) {
      this.violations.push(`${label}: ${error.message}`);
    }
  }

  /** Further rounds would only repeat it, each perhaps after a long wait. */
  get isHopeless() {
    return this.violations.length >= 10;
  }
}
