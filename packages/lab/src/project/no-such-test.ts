export function lacksTest(test: string): string {
  return `The test ${test} does not exist at this commit. To lay it over every commit, add --take REF:PATH.`;
}
