import type { JobRequest, Observation } from "@cubisect/model";
import { group, least } from "d3-array";
import { reportedAmong, type Target } from "./criterion.ts";
import type { Entry } from "./entry.ts";
import { type Symptom, sameSymptom, symptomsOf, type Usual } from "./symptom.ts";
import { HOME_MADE, suiteFacts } from "./tests.ts";

/** Of more failed tests than this, only the first ones are considered. */
const MOST_MEMBERS = 30;

/** Of symptoms of these kinds, the first need not be the cause of the rest. */
const UNORDERED = ["test", "message", "exception", "assertion"];

/** The runs of one candidate, each with what went wrong in it. */
type Runs = { observation: Observation; symptoms: Symptom[] }[];

/** Whether the request leaves open which of the things that go wrong is looked for. */
export function hasMembers({ match, sanitize, outputChanges }: JobRequest): boolean {
  return !match && !sanitize && !outputChanges;
}

/**
 * A failure is a set of things that went wrong, which may have begun at different candidates. This picks the one
 * to search for, so that a verdict is true of the failure that it quotes. `entries` go towards the failing end.
 */
export function chooseMember(request: JobRequest, target: Target, example: Entry, entries: Entry[]): Target {
  const { observation } = example.trial;
  const runOf = ({ trial }: Entry) => ({
    observation: trial.observation,
    symptoms: symptomsOf(trial.observation, target.usual),
  });
  const candidates = [...group(entries, ({ position }) => position).values()].map((own) => own.map(runOf));
  const members = symptomsOf(observation, target.usual);
  // A compiler's later errors mostly follow from its first.
  const isOrdered = observation.stage !== "run" && members[0]?.kind !== "message";
  const chosen = isOrdered ? target.symptom : pick(request, members, candidates);
  if (!chosen) return target;

  const symptom = withoutUnsteadyLines(chosen, candidates);
  const all = entries.map(({ trial }) => trial.observation);
  return {
    ...target,
    symptom,
    suite: symptom.test && suiteFacts(symptom.test, observation, all),
    exitCode: steadyExitCode(symptom, observation, candidates),
    independent: independentOf(symptom, members, candidates),
  };
}

/**
 * Where the oldest candidate fails too, the runs in which more goes wrong: another test fails, or another line
 * complains beside the same ones. `entries` go from old to new.
 */
export function withMoreThanOldest(entries: Entry[], usual: Usual | undefined): Entry[] {
  const membersOf = ({ trial }: Entry) => symptomsOf(trial.observation, usual);
  const old = entries.filter(({ position }) => position === entries[0]?.position).flatMap(membersOf);
  const tests = new Set(old.flatMap(({ test }) => test?.name ?? []));
  const others = [...new Map(old.filter(({ test }) => !test).map((one) => [one.message, one])).values()];
  const isOld = (one: Symptom) => (one.test ? tests.has(one.test.name) : isAmong(others, one));
  return entries.filter((entry) => {
    const members = old.length > 0 ? membersOf(entry) : [];
    const hasNewTest = tests.size > 0 && members.some((one) => one.test && !isOld(one));
    return (
      hasNewTest || (members.some((one) => one.kind === "message" && !isOld(one)) && members.some(isOld))
    );
  });
}

const isKnownTest = ({ test }: Symptom) => test !== undefined && test.runner !== HOME_MADE;
const isAmong = (symptoms: Symptom[], one: Symptom) => symptoms.some((other) => sameSymptom(one, other));
const shows = (runs: Runs, one: Symptom) => runs.some(({ symptoms }) => isAmong(symptoms, one));

/** The one that was reported; else, of those that the other end lacks, the one that has lasted longest. */
function pick(request: JobRequest, members: Symptom[], candidates: Runs[]): Symptom | undefined {
  const [otherEnd = []] = candidates;
  const atOtherEnd = otherEnd.flatMap(({ symptoms }) => symptoms);
  const fresh = members.filter((member) => !isAmong(atOtherEnd, member));
  const tests = fresh.filter(isKnownTest);
  const reported = reportedAmong(fresh, request) ?? reportedAmong(members, request);
  if (reported) return reported;
  const [first] = fresh;
  if (!first || !UNORDERED.includes(first.kind)) return first ?? members[0];

  const pool = (tests.length > 0 ? tests : fresh).slice(0, MOST_MEMBERS);
  if (pool.length === 1) return pool[0];
  // What also comes with another failure, in place of the rest, may be a footer or the name of a whole suite.
  const otherFailures = candidates
    .flat()
    .map(({ symptoms }) => (tests.length > 0 ? symptoms.filter(isKnownTest) : symptoms))
    .filter((symptoms) => pool.some((member) => !isAmong(symptoms, member)))
    .filter((symptoms) => symptoms.slice(0, MOST_MEMBERS).some((symptom) => !isAmong(members, symptom)));
  const own = pool.filter((member) => !otherFailures.some((symptoms) => isAmong(symptoms, member)));
  // CTest's name for a program says less than the names of the tests within it.
  const inner = own.filter(({ test }) => test?.runner !== "ctest");
  const preferred = [inner, own].find(({ length }) => length > 0) ?? pool;
  const informative = candidates.filter((runs) =>
    runs.some(({ observation }) => observation.stage === "run"),
  );
  return least(preferred, (member: Symptom) => informative.findLastIndex((runs) => !shows(runs, member)));
}

/** Lines that differ between two failing runs of one candidate cannot tell failures apart. */
function withoutUnsteadyLines(symptom: Symptom, candidates: Runs[]): Symptom {
  if (!symptom.unexplained) return symptom;
  const { code } = symptom.unexplained;
  const isUnsteady = candidates.some((runs) => {
    const [first, ...rest] = runs
      .flatMap(({ symptoms }) => symptoms)
      .filter((one) => one.unexplained?.code === code);
    return first && rest.some((other) => !sameSymptom(first, other));
  });
  return isUnsteady ? { ...symptom, unexplained: { code, shapes: new Set() } } : symptom;
}

/** The exit code belongs to a line that is only text, unless it counts something or varies for one candidate. */
function steadyExitCode(symptom: Symptom, { ending }: Observation, candidates: Runs[]): number | undefined {
  if (symptom.kind !== "message" || symptom.unexplained || ending.kind !== "exited") return undefined;
  const codesOf = (runs: Runs) =>
    runs.flatMap(({ observation: { ending }, symptoms }) => {
      const line = symptoms.find((one) => sameSymptom(symptom, one))?.message;
      if (line === undefined || ending.kind !== "exited") return [];
      const isCount = line.match(/\d+/g)?.some((number) => Number(number) % 256 === ending.code);
      return { code: ending.code, isCount: isCount || ending.code === symptoms.length };
    });
  const codes = candidates.map(codesOf);
  const varies = codes.some((own) => new Set(own.map(({ code }) => code)).size > 1);
  const all = codes.flat();
  const counts = new Set(all.map(({ code }) => code)).size > 1 && all.every(({ isCount }) => isCount);
  return varies || counts ? undefined : ending.code;
}

/**
 * The failures that a run has shown beside the symptom, so that they do not hide it. One that lasts to the failing
 * end may be the same failure in other words, unless the other end has it too or it is a test of its own.
 */
function independentOf(symptom: Symptom, members: Symptom[], candidates: Runs[]): Symptom[] {
  // A known runner says itself which tests ran.
  if (isKnownTest(symptom)) return [];
  const [otherEnd = []] = candidates;
  const beside = candidates
    .flat()
    .filter(({ symptoms }) => isAmong(symptoms, symptom))
    .flatMap(({ symptoms }) => symptoms.filter(({ test, kind }) => test || kind === "message"));
  const distinct = [...new Map(beside.map((one) => [one.message, one])).values()].slice(0, MOST_MEMBERS);
  return distinct.filter(
    (one) =>
      !sameSymptom(symptom, one) &&
      ((one.test && symptom.test) || !isAmong(members, one) || shows(otherEnd, one)),
  );
}
