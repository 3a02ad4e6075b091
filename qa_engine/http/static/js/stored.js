// Browser storage, which a privacy setting may forbid: a value then lasts as long as the page.

const fallback = new Map();

export function load(key, area = "localStorage") {
  try {
    return JSON.parse(window[area].getItem(`qa.${key}`));
  } catch {
    return fallback.get(`${area}.${key}`) ?? null;
  }
}

export function save(key, value, area = "localStorage") {
  try {
    if (value == null) window[area].removeItem(`qa.${key}`);
    else window[area].setItem(`qa.${key}`, JSON.stringify(value));
  } catch {
    fallback.set(`${area}.${key}`, value);
  }
}
