// Child is a Windows program for a command to run.
package main

import (
	"io"
	"log"
	"net"
	"os"
	"os/exec"
)

func main() {
	switch os.Args[1] {
	case "oem": // "café" in code page 437, then in UTF-8
		os.Stdout.WriteString("caf\x82\r\ncafé\r\n")
	case "detach": // leave an orphan that holds a connection
		if err := exec.Command(os.Args[0], "hold", os.Args[2]).Start(); err != nil {
			log.Fatal(err)
		}
	case "hold":
		connection, err := net.Dial("tcp", os.Args[2])
		if err != nil {
			log.Fatal(err)
		}
		io.Copy(io.Discard, connection)
	}
}
