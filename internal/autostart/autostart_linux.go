package autostart

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/kardianos/service"
)

// unit differs from the library's own, which no user session would start. With KillMode=mixed
// only the desktop gets TERM, so that it can stop its commands in order and report them.
const unit = `[Unit]
Description=Onceward desktop
StartLimitIntervalSec=300
StartLimitBurst=10

[Service]
ExecStart={{range Arguments}}{{.}} {{end}}
Restart=on-failure
RestartSec=10
KillMode=mixed

[Install]
WantedBy=default.target
`

// unitEscapes keep systemd from reading anything into a quoted word.
var unitEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`, "\r", `\r`, "%", "%%", "$", "$$")

func serviceOf(program Program) (service.Service, error) {
	config := &service.Config{Name: name, Option: service.KeyValue{"UserService": true, "SystemdScript": unit}}
	for _, word := range append([]string{program.Path}, program.Args...) {
		config.Arguments = append(config.Arguments, `"`+unitEscapes.Replace(word)+`"`)
	}
	_, missing := exec.LookPath("systemctl")
	// Left to choose, the library would fall back to a service that runs as root.
	for _, system := range service.AvailableSystems() {
		if system.String() == "linux-systemd" && missing == nil {
			return system.New(nil, config)
		}
	}
	return nil, errors.New("this computer has no systemd; have your session start `onceward desktop` instead")
}

func definitionPath() (string, error) {
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".config", "systemd", "user", name+".service"), err
}

// Logs says where a person finds the output of a program with that LogDir.
func Logs(string) string { return "journalctl --user --unit " + name }
