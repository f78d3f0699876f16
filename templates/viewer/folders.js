// A list of paths as a tree of folders.

/**
 * @typedef {object} Place A folder or a file.
 * @property {string} path A folder's is empty or ends in a slash.
 * @property {number[]} files Positions in the list, of the file itself or of all below the folder.
 */

/**
 * @param {Place} place
 * @returns {boolean}
 */
export function isFolder(place) {
  return place.path === "" || place.path.endsWith("/");
}

/**
 * @param {string[]} paths
 * @param {string} folder
 * @returns {Place}
 */
export function folderAt(paths, folder) {
  return { path: folder, files: [...paths.keys()].filter((file) => paths[file].startsWith(folder)) };
}

/**
 * What lies directly in a folder. A folder that holds one thing only gives way to that.
 * @param {string[]} paths
 * @param {Place} folder
 * @returns {Place[]}
 */
export function placesIn(paths, folder) {
  /** @type {Map<string, Place>} */
  const places = new Map();
  for (const file of folder.files) {
    const path = paths[file].slice(0, paths[file].indexOf("/", folder.path.length) + 1 || undefined);
    if (!places.get(path)?.files.push(file)) places.set(path, { path, files: [file] });
  }
  return [...places.values()].map((place) => {
    const inner = isFolder(place) ? placesIn(paths, place) : [];
    return inner.length === 1 ? inner[0] : place;
  });
}

/**
 * @param {string} path
 * @returns {string} The folder that a file or a folder is in.
 */
export function folderOf(path) {
  return path.slice(0, path.lastIndexOf("/", path.length - 2) + 1);
}
