package sandbox

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/onceward/onceward/desktop/policy"
)

var (
	systemFolders = strings.Fields(`/usr /bin /sbin /lib /lib32 /lib64 /libx32 /etc /opt /snap /nix/store /gnu/store /run/current-system/sw
		/home/linuxbrew/.linuxbrew /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes /Library/Developer /Library/Frameworks /Library/Apple /Library/Java
		/Applications/Xcode.app /private/var/select /private/var/db/timezone /private/var/db/dyld`)

	// toolchainsAtHome are where languages keep their programs and fetched packages. Where
	// credentials lie beside those, as in .cargo and .m2, only the subfolders are named.
	toolchainsAtHome = strings.Fields(`go/pkg sdk .cargo/bin .cargo/registry .cargo/git .rustup .pyenv .virtualenvs .local/lib .local/pipx
		.local/share/pipx .local/share/uv/python .local/share/uv/tools .local/share/virtualenvs miniconda3 miniforge3 anaconda3
		.nvm .volta .fnm .local/share/fnm .local/share/pnpm .bun .deno/bin .asdf .tool-versions .local/share/mise .rbenv .rvm .gem/ruby
		.sdkman/candidates .m2/repository .nuget/packages .ghcup .opam .nix-profile`)

	// toolchainVariables name a toolchain's folder. Of some, only these subfolders are readable.
	toolchainVariables = map[string][]string{
		"GOROOT": nil, "GOMODCACHE": nil, "GOPATH": {"pkg"}, "CARGO_HOME": {"bin", "registry", "git"}, "RUSTUP_HOME": nil,
		"JAVA_HOME": nil, "VIRTUAL_ENV": nil, "CONDA_PREFIX": nil, "PYENV_ROOT": nil, "NVM_DIR": nil, "VOLTA_HOME": nil, "ASDF_DATA_DIR": nil,
	}

	// toolchainMarks show that the folder above a bin on PATH is a whole toolchain.
	toolchainMarks = strings.Fields(`pyvenv.cfg conda-meta pkg/tool lib/node_modules lib/jvm.cfg lib/python3* lib/ruby lib/rustlib`)

	// toolchainCredentials are settings in a toolchain's own folder that may hold a registry's token.
	toolchainCredentials = strings.Fields(`etc/npmrc versions/node/*/etc/npmrc pip.conf .condarc condarc bunfig.toml`)
)

// baseView returns what every confined command may read: the system and the person's toolchains.
func (s *Sandbox) baseView() (v view) {
	for _, folder := range systemFolders {
		if exists(folder) {
			v.addNamed(folder, readable)
		}
	}
	v.guards = privateFiles(policy.Real("/etc"))
	for _, personal := range append([]string{s.home}, s.roots...) {
		// Under /tmp, a write to the home folder would seem to succeed.
		if isOpen := v.accessTo(personal) != empty || personal == s.home && within("/tmp", filepath.Dir(personal)); isOpen && !slices.Contains(systemFolders, personal) {
			v.add(personal, empty)
		}
	}
	for _, folder := range s.toolchains() {
		if v.accessTo(policy.Real(folder)) == empty {
			v.guards = append(v.guards, s.credentialsIn(policy.Real(folder))...)
		}
		v.addNamed(folder, readable)
	}
	return v
}

// toolchains returns the folders of the person's toolchains that exist, outer ones first.
func (s *Sandbox) toolchains() (folders []string) {
	for _, folder := range toolchainsAtHome {
		folders = append(folders, filepath.Join(s.namedHome(), folder))
	}
	env := slices.Concat(goSettings(s.config.Env, s.home), s.config.Env)
	for name, subfolders := range toolchainVariables {
		for _, folder := range filepath.SplitList(variable(env, name)) {
			if subfolders == nil {
				folders = append(folders, filepath.Clean(folder))
			}
			for _, subfolder := range subfolders {
				folders = append(folders, filepath.Join(folder, subfolder))
			}
		}
	}
	for _, folder := range filepath.SplitList(variable(env, "PATH")) {
		folder = filepath.Clean(folder)
		above := filepath.Dir(folder)
		if folders = append(folders, folder); filepath.Base(folder) == "bin" && filepath.Base(above) != ".local" && len(glob(above, toolchainMarks)) > 0 {
			folders = append(folders, above)
		}
	}
	slices.SortFunc(folders, comparePaths)
	return slices.DeleteFunc(slices.Compact(folders), func(folder string) bool {
		path := policy.Real(folder)
		holdsMore := within(path, s.home) || within(path, policy.Real(os.TempDir()))
		return !filepath.IsAbs(folder) || !exists(folder) || holdsMore || s.mayBeWritten(folder)
	})
}

// namedHome returns the home folder as commands are told it.
func (s *Sandbox) namedHome() string {
	return filepath.Clean(cmp.Or(variable(s.config.Env, "HOME"), s.home))
}

// credentialsIn hides the secrets at the top of a toolchain's folder, and its known credential files.
func (s *Sandbox) credentialsIn(folder string) []guard {
	paths, guardOn := glob(folder, toolchainCredentials), s.config.Policy.Guards(folder, false)
	entries, _ := os.ReadDir(folder) // what the desktop cannot list, a command cannot either
	for _, entry := range entries {
		path := filepath.Join(folder, entry.Name())
		if info, err := entry.Info(); err == nil && guardOn(path, info).Hidden {
			paths = append(paths, path)
		}
	}
	return hide(paths...)
}

// privateFiles hides what this user can read under a system folder and others cannot, such as /etc/shadow for root.
func privateFiles(top string) (guards []guard) {
	const readByOthers = 0o004
	_ = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error { // its callback never fails
		if err != nil {
			return nil
		}
		info, err := entry.Info()
		if err != nil || info.Mode()&readByOthers != 0 || info.Size() == 0 && !info.IsDir() {
			return nil
		}
		if mayRead(path) {
			guards = append(guards, hide(path)...)
		}
		if info.IsDir() {
			return filepath.SkipDir
		}
		return nil
	})
	return guards
}

func glob(folder string, patterns []string) (paths []string) {
	for _, pattern := range patterns {
		matches, _ := fs.Glob(os.DirFS(folder), pattern) // the patterns are well formed
		for _, match := range matches {
			paths = append(paths, filepath.Join(folder, match))
		}
	}
	return paths
}
