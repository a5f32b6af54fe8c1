// The time zone that people usually mean by a name such as "New York" or "PST". It is offered, and never assumed.

const USUAL_ZONES: [names: RegExp, zone: string][] = [
  [/^(e[sd]?t|eastern|east coast)$/, "America/New_York"],
  [/^(c[sd]?t|central)$/, "America/Chicago"],
  [/^(m[sd]?t|mountain)$/, "America/Denver"],
  [/^(p[sd]?t|pacific|west coast|california|san francisco|seattle)$/, "America/Los_Angeles"],
  [/^(bst|uk)$/, "Europe/London"],
  [/^(ces?t|central european)$/, "Europe/Paris"],
  [/^(ist|india)$/, "Asia/Kolkata"],
  [/^(china|beijing)$/, "Asia/Shanghai"],
  [/^(jst|japan)$/, "Asia/Tokyo"],
  [/^(kst|korea)$/, "Asia/Seoul"],
  [/^ae[sd]t$/, "Australia/Sydney"],
];

export function zoneOfPlace(name: string): string | undefined {
  const place = name.toLowerCase().replace(/ (standard|daylight)$/, "");
  const city = `/${place.replaceAll(" ", "_")}`;
  return (
    USUAL_ZONES.find(([names]) => names.test(place))?.[1] ??
    Intl.supportedValuesOf("timeZone").find((zone) => zone.toLowerCase().endsWith(city))
  );
}
