export const setToken = token => sessionStorage.setItem('token', token);

/** A GET, or with a body a POST. A failure throws its cause, with the `status`. */
export async function call(path, body) {
  const token = sessionStorage.getItem('token');
  const response = await fetch(path, {
    method: body === undefined ? 'GET' : 'POST',
    headers: token ? {Authorization: `Bearer ${token}`} : {},
    body: JSON.stringify(body),
  });
  const answer = await response.json();
  if (!response.ok) throw Object.assign(new Error(answer.error), {status: response.status});
  return answer;
}

export const api = (model, route, body) => call(`v1/models/${encodeURIComponent(model)}/${route}`, body);
export const board = (model, route, body) => call(`dashboard/${encodeURIComponent(model)}/${route}`, body);
export const pause = millis => new Promise(done => setTimeout(done, millis));
