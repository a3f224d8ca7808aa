package cli

import (
	"fmt"
	"path/filepath"
	"strings"

	"github.com/onceward/onceward/client"
	"github.com/onceward/onceward/desktop"
	"github.com/onceward/onceward/internal/server"
)

// stateFlag names the state folder of `onceward desktop`.
type stateFlag struct {
	State string `placeholder:"DIR" help:"The state folder of 'onceward desktop', which holds its pairing."`
}

func (f stateFlag) computer() (desktop.Computer, error) { return desktop.ReadComputer(f.State) }

// personalFlags are those of a command that a person may also run on their paired computer.
type personalFlags struct {
	clientFlags
	stateFlag `group:"Server"`
}

func (f personalFlags) connect() (*client.Backend, error) { return f.connectOr(f.State) }

// connectOr is connect for a command that may use the pairing in a state folder.
func (f serverFlags) connectOr(stateDir string) (*client.Backend, error) {
	url, key, err := f.locateOr(stateDir)
	if err != nil {
		return nil, err
	}
	return newBackend(url, key)
}

// locateOr is locate, or else the pairing in a state folder. A folder that is named comes before the
// local server, and the default one after it. A pairing's token goes to its own server alone.
func (f serverFlags) locateOr(stateDir string) (url, key string, err error) {
	url, key, err = f.locate()
	if f.Key != "" || stateDir == "" && (err == nil || f.Data != "") {
		return url, key, err
	}
	computer, unreadable := desktop.ReadComputer(stateDir)
	switch {
	case unreadable != nil:
		return "", "", unreadable
	case computer.Token != "" && (f.Server == "" || strings.TrimRight(f.Server, "/") == computer.Server):
		return computer.Server, computer.Token, nil
	case err != nil && stateDir != "" && f.Server == "":
		return "", "", fmt.Errorf("%s is not paired with a server; run `onceward desktop --server URL --pair CODE`", computer.StateDir)
	default:
		return url, key, err
	}
}

// computerOf returns the desktop of this computer that is the given device: the paired one, or that of `up`.
func (f personalFlags) computerOf(deviceID string) (computer desktop.Computer, found bool) {
	if computer, err := f.computer(); err == nil && deviceID != "" && computer.DeviceID == deviceID {
		return computer, true
	}
	computer, err := desktop.ReadComputer(stateDirOfUp(f.dir()))
	if err != nil || deviceID == "" || computer.DeviceID != deviceID {
		return desktop.Computer{}, false
	}
	if url, err := localServer(f.dir()); err == nil {
		computer.Server = url
		computer.Token, _ = server.ReadKey(f.dir(), server.LocalSessionFile) // without it, the server's refusal stands
	}
	return computer, true
}

func stateDirOfUp(data string) string { return filepath.Join(data, "desktop") }
