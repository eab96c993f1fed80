import type { Severity } from '../shared/errors.js';

export interface Failure {
  /** The position of the call that failed. */
  index: number;
  /** `post_invoke`: an output hook threw. `cancelled_teardown`: thrown after the call was told to stop. */
  source: 'post_invoke' | 'direct' | 'cancelled_teardown';
  severity: Severity;
}

const SEVERITIES: Severity[] = ['fatal', 'error', 'aborted'];
const SOURCES: Failure['source'][] = ['post_invoke', 'direct', 'cancelled_teardown'];

/** The failure that a batch reports: by severity, then source, then lowest index. */
export function arbitrate<Candidate extends Failure>(failures: Candidate[]): Candidate {
  return failures.reduce((best, other) => {
    const order =
      SEVERITIES.indexOf(other.severity) - SEVERITIES.indexOf(best.severity) ||
      SOURCES.indexOf(other.source) - SOURCES.indexOf(best.source) ||
      other.index - best.index;
    return order < 0 ? other : best;
  });
}
