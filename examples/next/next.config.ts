import type { NextConfig } from 'next';

export default { reactStrictMode: true, agentRules: false, experimental: { agentUpgrade: false } } satisfies NextConfig;
