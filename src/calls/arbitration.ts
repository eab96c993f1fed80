import type { Failure } from '../shared/batch-error.js';
import type { Severity } from '../shared/errors.js';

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
