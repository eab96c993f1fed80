export { traceCalls, type TraceOptions } from '../bridges/otel.js';
