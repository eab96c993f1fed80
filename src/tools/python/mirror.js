// oxlint-disable-next-line no-unused-vars
function makeMirror(FS, { root, maxBytes, maxEntries }) {
  // Python's copy of the workspace. Every run starts from the committed entries, which undoes one that failed.

  /** By path: an entry, and the stamp of the node that is known to hold it. */
  const committed = new Map();
  let proposed = [];

  // A truncation alone leaves a file's times as they were.
  const { MEMFS } = FS.filesystems;
  const { resizeFileStorage } = MEMFS;
  MEMFS.resizeFileStorage = (node, size) => {
    node.mtime = node.ctime = Date.now();
    resizeFileStorage(node, size);
  };

  const typeOf = ({ mode }) =>
    FS.isFile(mode) ? 'file' : FS.isDir(mode) ? 'directory' : FS.isLink(mode) ? 'symlink' : 'other';
  const stampOf = (node) =>
    FS.isDir(node.mode) ? `${node.mode}` : [node.id, node.mode, node.usedBytes, node.mtime, node.ctime].join();
  const nodeAt = (path) => FS.lookupPath(path, { follow: false }).node;

  /** Backdates the node, so that a write within this very millisecond still shows. */
  function stamp(node) {
    node.ctime = Math.min(node.ctime, Date.now() - 1);
    return stampOf(node);
  }

  /** Every node under the root, each after its folder. */
  function scan() {
    const found = new Map([[root, FS.root.contents[root.slice(1)]]]);
    for (const [path, node] of found) {
      if (!node || !FS.isDir(node.mode)) continue;
      for (const [name, child] of Object.entries(node.contents)) found.set(`${path}/${name}`, child);
    }
    found.delete(root);
    return found;
  }

  function read(path, node) {
    const entry = { type: typeOf(node), mode: node.mode & 0o777, mtime: node.mtime };
    if (entry.type === 'file') entry.content = FS.readFile(path);
    if (entry.type === 'symlink') entry.target = node.link;
    return entry;
  }

  /** A file is written in place, so that what has it open sees the change. */
  function write(path, { type, content, target, mode, mtime }, exists) {
    if (type === 'symlink') return FS.symlink(target, path);
    if (type === 'file') FS.writeFile(path, content);
    else if (!exists) FS.mkdir(path);
    FS.chmod(path, mode & 0o777);
    if (type === 'file') FS.utime(path, mtime, mtime);
  }

  function restore() {
    const top = FS.root.contents[root.slice(1)];
    if (top && !FS.isDir(top.mode)) FS.unlink(root);
    FS.mkdirTree(root);
    const found = scan();
    for (const [path, node] of [...found].reverse()) {
      const known = committed.get(path);
      const type = typeOf(node);
      if (type === known?.entry.type && (type !== 'symlink' || known.stamp === stampOf(node))) continue;
      if (type === 'directory') FS.rmdir(path);
      else FS.unlink(path);
      found.delete(path);
    }
    const stale = [...committed].filter(
      ([path, known]) => !found.has(path) || known.stamp !== stampOf(found.get(path)),
    );
    for (const [path, known] of stale.sort(([a], [b]) => a.length - b.length)) {
      write(path, known.entry, found.has(path));
      known.stamp = stamp(nodeAt(path));
    }
  }

  /** Runs `work` whatever modes the code has set, and wherever it has gone. */
  function unhindered(work) {
    const [cwd, { ignorePermissions }] = [FS.cwd(), FS];
    FS.ignorePermissions = true;
    FS.chdir('/');
    try {
      return work();
    } finally {
      const folder = [cwd, root].find((path) => FS.isDir(FS.analyzePath(path).object?.mode));
      FS.chdir(folder ?? '/');
      FS.ignorePermissions = ignorePermissions;
    }
  }

  function take(changes) {
    for (const [path, entry, given] of changes) {
      if (entry) committed.set(path, { entry, stamp: given });
      else committed.delete(path);
    }
  }

  function differences() {
    const found = new Map([...scan()].filter(([, node]) => typeOf(node) !== 'other'));
    const changed = [...found].filter(([path, node]) => committed.get(path)?.stamp !== stampOf(node));
    return { found, changed, removed: [...committed.keys()].filter((path) => !found.has(path)) };
  }

  FS.mkdirTree(root);
  FS.chdir(root);
  return {
    restore: () => unhindered(restore),

    /** Others have changed the workspace. */
    catchUp({ changes, isWhole }) {
      if (isWhole) committed.clear();
      take(changes);
    },

    hasChanges() {
      const { changed, removed } = differences();
      return changed.length + removed.length > 0;
    },

    /** What the code has changed. Gives nothing if that is over the limits. */
    propose() {
      const { found, changed, removed } = differences();
      const bytes = [...found.values()].reduce((sum, { usedBytes = 0 }) => sum + usedBytes, 0);
      if (bytes > maxBytes || found.size > maxEntries) return undefined;
      const written = unhindered(() => changed.map(([path, node]) => [path, read(path, node), stamp(node)]));
      proposed = [...written, ...removed.map((path) => [path])];
      return proposed.map(([path, entry]) => [path, entry]);
    },

    /** What was last proposed has been committed. */
    accept: () => take(proposed.splice(0)),
  };
}
