/** The host that a link from `eigenpad serve` names. */

const KEY = 'eigenpad-device';

/** Moves the link's device, which holds a token, from the address bar to this tab's storage. */
export function takeDeviceFromLink(): void {
  const device = new URLSearchParams(location.hash.slice(1)).get('device');
  if (device !== null) {
    sessionStorage.setItem(KEY, device);
    history.replaceState(history.state, '', location.pathname + location.search);
  }
}

/** What tells the Go program of the host, if there is one. */
export function deviceEnvironment(): Record<string, string> {
  const device = sessionStorage.getItem(KEY);
  return device ? { EIGENPAD_HOST: device } : {};
}
