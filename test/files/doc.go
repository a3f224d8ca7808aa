// Package files tests the files of a call, from the desktop that uploads them to the folder that they are saved in.
package files
