package autostart

import (
	"os/user"
	"path/filepath"

	"github.com/kardianos/service"
)

func serviceOf(program Program) (service.Service, error) {
	return service.New(nil, &service.Config{
		Name: name, Executable: program.Path, Arguments: program.Args,
		Option: service.KeyValue{"UserService": true, "RunAtLoad": true, "KeepAlive": true, "LogDirectory": program.LogDir},
	})
}

func definitionPath() (string, error) {
	account, err := user.Current()
	if err != nil {
		return "", err
	}
	return filepath.Join(account.HomeDir, "Library", "LaunchAgents", name+".plist"), nil
}

// Logs says where a person finds the output of a program with that LogDir.
func Logs(logDir string) string { return filepath.Join(logDir, name+".err.log") }
