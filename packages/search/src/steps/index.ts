export { type Assessment, assess } from "./assess.ts";
export { changePoint } from "./change-point.ts";
export { type Measurement, measure, resemblance, SIDE } from "./measure.ts";
export { interleave, type Precision, type Sample, type Series, type Step } from "./series.ts";
export { type Difference, differenceOf, LOOKS } from "./suite.ts";
