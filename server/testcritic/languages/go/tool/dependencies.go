package main

import "path/filepath"

// newlyRead returns the paths that the answers so far rest on, and that the client has not been told of.
func (d *document) newlyRead() (paths []string) {
	if d.checked == nil {
		return nil
	}
	w := d.workspace
	report := func(path string) {
		if !d.reported[path] {
			d.reported[path] = true
			paths = append(paths, path)
		}
	}
	// One file stands for the standard library's thousands.
	report(filepath.Join(filepath.Dir(w.library), "VERSION"))
	for manifest := range d.checked.module.manifests {
		report(manifest)
	}
	for body := range d.bodies {
		if body.source != d.source {
			report(body.source.file.path)
		}
	}
	report(d.checked.folder)
	for _, f := range d.siblings() {
		report(f.path)
	}
	for folder := range d.importedFolders() {
		report(folder)
		for _, f := range w.folder(folder).files {
			if !f.isTest() {
				report(f.path)
			}
		}
	}
	return paths
}

func (d *document) importedFolders() map[string]bool {
	folders := map[string]bool{}
	for queue := []*pkg{d.checked, d.checked.inner}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == nil {
			continue
		}
		for folder := range queue[0].imports {
			if !folders[folder] && !isInside(folder, d.workspace.library) {
				folders[folder] = true
				queue = append(queue, d.workspace.imported[folder])
			}
		}
	}
	return folders
}
