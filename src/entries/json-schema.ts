export { jsonSchema } from '../runtime/json-schema.js';
