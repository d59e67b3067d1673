package forge

//go:generate go run wasmstubs.go
