// Made-up tokens in the shapes of real ones, put together here so that no scanner takes them for a leak.
const random = (length: number) => "q7Rt2MnB4xCv6LkJ9hGf3DsA8pZw5YeU1".repeat(8).slice(0, length);

export const TOKENS = {
  openai: `sk-proj-${random(120)}`,
  anthropic: `sk-ant-api03-${random(93)}AA`,
  openrouter: `sk-or-v1-${"3fa9".repeat(16)}`,
  github: `ghp_${random(36)}`,
  githubFineGrained: `github_pat_${random(22)}_${random(59)}`,
  gitlab: `glpat-${random(20)}`,
  slack: `xoxb-${"1234567890"}-${"1234567890123"}-${random(24)}`,
  aws: `AKIA${random(16).toUpperCase()}`,
  google: `AIza${random(35)}`,
  npm: `npm_${random(36)}`,
  stripe: `sk_live_${random(24)}`,
  huggingFace: `hf_${random(34)}`,
  sendgrid: `SG.${random(22)}.${random(43)}`,
  jwt: `eyJ${random(33)}.eyJ${random(60)}.${random(43)}`,
};

export const KEY_LINE = `MIIE${random(60)}`;

export const PRIVATE_KEY = ["-----BEGIN RSA", " PRIVATE KEY-----\n", `${KEY_LINE}\n`.repeat(5)]
  .join("") + "dGhlIGVuZA==\n-----END RSA PRIVATE KEY-----";
