export { anthropic } from '../formats/anthropic/index.js';
