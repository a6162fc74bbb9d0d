// A stand-in for every host off this machine: a proxy on loopback that notes each request and passes none on.

export const ELSEWHERE = "http://elsewhere.invalid";

export interface Noted {
  url: string;
  headers: Headers;
}

/** With `answerFrom`, a loopback origin, that server gives the replies. */
export function elsewhere(answerFrom?: string) {
  const requests: Noted[] = [];
  const server = Deno.serve({ hostname: "127.0.0.1", port: 0, onListen() {} }, async (request) => {
    const { url, method } = request;
    if (method === "CONNECT") {
      requests.push({ url, headers: new Headers(request.headers) });
      return new Response(null, { status: 403 });
    }
    const body = await request.bytes();
    requests.push({ url, headers: new Headers(request.headers) });
    return answerFrom ? fetch(answerFrom + new URL(url).pathname, { method: "POST", body }) : new Response();
  });
  const origin = `http://127.0.0.1:${server.addr.port}`;
  return {
    origin,
    requests,
    env: { HTTP_PROXY: origin, HTTPS_PROXY: origin, NO_PROXY: "127.0.0.1,localhost" },
    [Symbol.asyncDispose]: () => server.shutdown(),
  };
}
