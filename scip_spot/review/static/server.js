// Requests to the server, which all carry the token of the page's address.

const token = new URLSearchParams(location.search).get("token") ?? "";

/** The server does not answer, or it is another run of it, with another token. */
export class LostServer extends Error {}

/** The address of a picture. */
export const address = (path, query = {}) => `/api/${path}?${new URLSearchParams({ ...query, token })}`;

/** @returns {Promise<Response>} Rejected with an error whose message is fit to show. */
export async function request(method, path, body) {
  let response;
  try {
    response = await fetch(`/api/${path}`, {
      method,
      headers: { "X-Token": token, ...(body && { "Content-Type": "application/json" }) },
      body: body && JSON.stringify(body),
    });
  } catch {
    throw new LostServer("scip-spot is not answering.");
  }
  if (response.ok) return response;
  if (response.status === 403) throw new LostServer("scip-spot was started again, at a new address.");
  const { error } = await response.json().catch(() => ({}));
  throw new Error(sentence(error ?? `scip-spot could not do that (error ${response.status})`));
}

export const ask = async (method, path, body) => (await request(method, path, body)).json();

/** A message of the server's, as a sentence. A file name at its start keeps its case. */
export const sentence = (text) =>
  text.replace(/^[a-z](?=[a-z]* )/, (first) => first.toUpperCase()).replace(/(?<![.?!])$/, ".");
