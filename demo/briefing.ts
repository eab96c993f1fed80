/** What a real model is told before the conversation. */
export async function briefing(): Promise<string> {
  return 'You are a data analyst. Answer from what your tools return.';
}
