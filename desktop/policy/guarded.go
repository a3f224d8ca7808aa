package policy

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/onceward/onceward/internal/atomicfile"
)

// secrets ask before they are read or written.
var secrets = newNameSet(
	// Environment files.
	anywhere(`.env .env.* .env-* .env_* *.env .envrc .envrc.* .envs/** .flaskenv .dev.vars .dev.vars.* proc/**/environ`),
	// Private keys.
	anywhere(`.ssh/** .gnupg/** id_rsa* id_dsa* id_ecdsa* id_ed25519* ssh_host_*_key *.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore
		*.keytab *.kdbx sops/age/**`),
	// Git's remotes can hold tokens.
	anywhere(`.git/config .git/config.worktree .git-credentials .config/git/credentials`),
	beside("HEAD", `config`),
	// Credentials of tools and clouds.
	anywhere(`.netrc _netrc .authinfo .npmrc .yarnrc.yml .pypirc .pgpass .my.cnf .mylogin.cnf .htpasswd .s3cfg .boto .vault-token .terraformrc
		.aws/** .azure/** .oci/** .kube/config kubeconfig *.kubeconfig .docker/config.json .dockercfg .config/gcloud/** .config/gh/hosts.yml
		.config/rclone/** .cargo/credentials* .gem/credentials .m2/settings.xml .gradle/gradle.properties .composer/auth.json
		.terraform.d/credentials* *.tfstate *.tfstate.backup *.tfvars .claude.json .codex/auth.json huggingface/token
		credentials.json .credentials.json client_secret*.json service-account*.json secrets.{json,yaml,yml,toml} .secrets/** etc/shadow`),
	// Password stores, browser profiles and shell history.
	anywhere(`.password-store/** .local/share/keyrings/** Library/Keychains/** .mozilla/** .config/google-chrome/** .config/chromium/**
		Firefox/Profiles/** Google/Chrome/** .*_history fish_history`),
	// The data and state folders of any Onceward. The keys are covered above.
	anywhere(`desktop.token onceward.db* onceward.lock`),
	beside("onceward.db", oncewardData), beside("address.lock", oncewardData),
	beside("desktop.lock", `desktop.lock device.json journal policy.toml sandbox/** answers/** `+atomicfile.TempPattern),
	except(`*.{example,sample,template,dist,pub} {example,sample,template}.env`),
)

const oncewardData = `address address.lock views.db* desktop/**`

// copySuffixes end the names that editors, and people, give to the copy of a file.
var copySuffixes = []string{"~", ".bak", ".backup", ".old", ".orig", ".save"}

// originalOf returns the path of the file that a path is named as a copy of, or else the path itself.
func originalOf(spelled string) string {
	for _, suffix := range copySuffixes {
		spelled = strings.TrimSuffix(spelled, suffix)
	}
	return spelled
}

// runsLater are the files whose content other programs run without being asked to. They ask before each write.
// A project's own source, build files and CI are not among them: a person runs those on purpose.
var runsLater = newNameSet(
	// Version control. A file named HEAD can turn its folder into a repository, with a configuration of its own.
	anywhere(`.git/** .git/hooks/** HEAD .gitconfig .gitmodules .config/git/** .githooks/** .husky/** .pre-commit-config.{yaml,yml}
		{,.}lefthook{,-local}.{yml,yaml,toml,json} .hg/** .hgrc .jj/** .svn/**`),
	beside("HEAD", `hooks/**`),
	// Shells, and what they load on entering a folder.
	anywhere(`.profile .bashrc .bashrc.d/** .bash_* .zshrc .zshenv .zprofile .zlogin .zlogout .oh-my-zsh/** .kshrc .cshrc .tcshrc .login .inputrc
		.config/fish/** .config/zsh/** .config/nushell/** *profile.ps1 .tmux.conf .config/tmux/** .screenrc .local/bin/** .ssh/**
		.direnv/** .direnvrc .config/direnv/** {,.}mise{,.*}.toml .config/mise/**`),
	// Editors and debuggers.
	anywhere(`.vscode/** *.code-workspace Code/User/** .idea/** .zed/** .config/zed/** .helix/** .devcontainer/** .devcontainer.json
		.vimrc .gvimrc .exrc .vim/** .nvimrc .nvim.lua .config/nvim/** .emacs .emacs.d/** .config/emacs/** .dir-locals.el .gdbinit .lldbinit`),
	// Settings that make a language's tools run something else.
	anywhere(`.yarnrc .pnpmfile.cjs .cargo/config* .config/go/env .gradle/init* .ripgreprc .Rprofile .irbrc .ipython/**
		sitecustomize.py usercustomize.py site-packages/*.pth`),
	// What starts at login, or on a schedule.
	anywhere(`.config/autostart/** .config/systemd/** .local/share/systemd/** .config/environment.d/** .local/share/applications/**
		.xinitrc .xprofile .xsession .xsessionrc .pam_environment LaunchAgents/** LaunchDaemons/** Programs/Startup/**
		etc/cron*/** etc/profile* etc/profile.d/** etc/systemd/** spool/cron/**`),
	// Agents' hooks and MCP servers, and the policy of any Onceward.
	anywhere(`.mcp.json mcp.json mcp_config.json claude_desktop_config.json .claude/settings* .claude/{hooks,commands,agents,skills,plugins}/**
		.cursor/*.json .codex/config.toml .gemini/settings.json .continue/** .aider.conf.yml opencode.json{,c} .opencode/** policy.toml`),
)

// nameSet matches the ends of paths, at any depth. It is indexed so that an ordinary path
// costs a map look-up for each of its names, a few globs on the last, and no system call.
type nameSet struct {
	byFirstName map[string][]nameGlob
	// onLastName are the globs that start with a wildcard name. Each is one name long.
	onLastName []nameGlob
	exceptions []nameGlob
	// folders are the names that globs pass through.
	folders map[string]bool
}

type nameGlob struct {
	glob string
	// marker, if set, must lie beside the first name. It tells git's "config" from any other.
	marker string
	// prefix and suffix, if set, begin and end every match. They spare a search most of its glob matching.
	prefix, suffix string
	exception      bool
}

func anywhere(globs string) []nameGlob { return beside("", globs) }

func beside(marker, globs string) (all []nameGlob) {
	for glob := range strings.FieldsSeq(globs) {
		all = append(all, nameGlob{glob: loose(glob), marker: marker})
	}
	return all
}

// except lists last names that are ordinary, whatever else matches.
func except(globs string) []nameGlob {
	all := anywhere(globs)
	for i := range all {
		all[i].exception = true
	}
	return all
}

func newNameSet(groups ...[]nameGlob) nameSet {
	set := nameSet{byFirstName: map[string][]nameGlob{}, folders: map[string]bool{}}
	for _, g := range slices.Concat(groups...) {
		names := strings.Split(g.glob, "/")
		switch {
		case g.exception:
			set.exceptions = append(set.exceptions, g)
		case strings.ContainsAny(names[0], wildcards):
			g.prefix, g.suffix = g.glob[:strings.IndexAny(g.glob, wildcards)], g.glob[strings.LastIndexAny(g.glob, wildcards+"]}")+1:]
			set.onLastName = append(set.onLastName, g)
		default:
			set.byFirstName[names[0]] = append(set.byFirstName[names[0]], g)
		}
		if g.marker == "" && names[0] != "proc" {
			for _, folder := range names[:len(names)-1] {
				set.folders[folder] = true
			}
		}
	}
	return set
}

// match returns the glob that a path matches. It is given as it is, and spelled loosely.
func (s nameSet) match(path, spelled string) (glob string, ok bool) {
	for rest, more := spelled, true; more; {
		var name, after string
		name, after, more = strings.Cut(rest, "/")
		matches := func(g nameGlob) bool {
			return strings.HasPrefix(rest, g.prefix) && strings.HasSuffix(rest, g.suffix) && doublestar.MatchUnvalidated(g.glob, rest) && g.isMarked(path, rest)
		}
		globs := s.byFirstName[name]
		i := slices.IndexFunc(globs, matches)
		if i < 0 && !more {
			globs = s.onLastName
			i = slices.IndexFunc(globs, matches)
		}
		if i >= 0 {
			last := spelled[strings.LastIndexByte(spelled, '/')+1:]
			return globs[i].glob, !slices.ContainsFunc(s.exceptions, func(g nameGlob) bool { return doublestar.MatchUnvalidated(g.glob, last) })
		}
		rest = after
	}
	return "", false
}

// isMarked reports whether the marker, if g has one, lies in the folder where the matched end of path begins.
func (g nameGlob) isMarked(path, end string) bool {
	if g.marker == "" {
		return true
	}
	_, err := os.Lstat(filepath.Join(ancestor(path, strings.Count(end, "/")+1), g.marker))
	return err == nil
}

func ancestor(path string, levels int) string {
	for range levels {
		path = filepath.Dir(path)
	}
	return path
}
