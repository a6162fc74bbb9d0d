/**
 * Primes the compressor with what most steps have in common, since one step is too short to compress
 * by itself. It is part of the storage format: stored history cannot be read without these exact bytes.
 */
export const DICTIONARY = [
  '{"id":"","session":"default","follows":null,"replayOf":null,"prompt":"","status":"ok","answer":"',
  '"totals":{"durationMs":,"members":["lead"],"tokens":{"input":,"output":},"cost":{"usd":0,"unpriced":true,"local":false},',
  '"failures":[]}"kind":"member","model":"ollama/","instructions":"§0","tools":"§1","task":"',
  '"name":"read_file","args":{"path":"},"source":{"file":"","line":1,"hash":"',
  '"kind":"tool","name":"shell","callId":"","args":{"command":""},"decision":{"verdict":"allow",',
  '"rule":"read-only-command","reason":"it only reads the workspace"},"output":"§0","shown":"§0",',
  '"exitCode":0,"confined":true}{"n":1,"kind":"model","startedAt":17,"endedAt":17,"failure":null,',
  '"parent":1,"member":"lead","name":"openai/","attempt":1,"request":{"url":"http://127.0.0.1:/v1/chat/completions",',
  '"head":"§0","base":{"step":,"kept":},"added":[{"role":"system","content":"§1"},{"role":"user","content":"',
  '{"role":"assistant","content":"","tool_calls":[{"id":"call_","type":"function","function":{"name":"shell",',
  '"arguments":"{\\"command\\":\\"\\"}"}}]},{"role":"tool","tool_call_id":"call_","content":"§1"}],"bytes":,"sha256":"',
  '"},"response":{"status":200,"requestId":"req_"},"reply":{"text":"","calls":[{"id":"","providerId":"call_",',
  '"usage":{"input":,"output":,"raw":{"prompt_tokens":,"completion_tokens":,"total_tokens":}},"cost":null}',
].join("");
