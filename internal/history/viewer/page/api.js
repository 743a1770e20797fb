// Asks the server, with the token.
import { queryString, remember } from './address.js';

const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
let token = '';

export class Locked extends Error {}

export async function get(route, parameters = {}, signal = undefined) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token)}` };
  const response = await fetch(`/api/${route}?${queryString({ ...parameters, zone })}`, { headers, signal }).catch((error) => {
    throw signal?.aborted ? error : new Error('The viewer does not answer. Is “gustlock history serve” still running?');
  });
  if (response.status === 401) throw new Locked('The token is no longer valid. Open the address that “gustlock history serve” prints.');
  const body = await response.json();
  if (!response.ok) throw new Error(body.error);
  return body;
}

// Moves the token from the address, where bookmarks would keep it, to storage, which unlike a cookie is this port's alone.
export async function signIn() {
  const offered = new URLSearchParams(location.search).get('token');
  remember({});
  if (offered) {
    token = offered;
    // A stale link must not replace a token that works.
    if (await get('status').then(() => true, (error) => !(error instanceof Locked))) {
      try {
        localStorage.setItem('token', token);
      } catch {
        // Storage is blocked; the token lasts as long as the page.
      }
      return;
    }
  }
  try {
    token = localStorage.getItem('token') ?? '';
  } catch {
    // The page will say how to get in.
  }
}
