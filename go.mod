module github.com/eigenpad/eigenpad

go 1.26.0

ignore node_modules

require (
	codeberg.org/go-fonts/liberation v0.5.0
	github.com/coder/websocket v1.8.15
	github.com/ebitengine/purego v0.11.3
	github.com/go-zeromq/zmq4 v0.17.0
	github.com/traefik/yaegi v0.16.3
	github.com/x448/float16 v0.8.4
	golang.org/x/arch v0.33.0
	golang.org/x/image v0.30.0
	golang.org/x/mod v0.44.0
	golang.org/x/sys v0.51.0
	golang.org/x/text v0.44.0
	golang.org/x/tools v0.54.0
	gonum.org/v1/gonum v0.17.0
	gonum.org/v1/plot v0.17.0
	pgregory.net/rapid v1.3.0
)

require (
	codeberg.org/go-latex/latex v0.2.0 // indirect
	codeberg.org/go-pdf/fpdf v0.11.1 // indirect
	git.sr.ht/~sbinet/gg v0.7.0 // indirect
	github.com/ajstarks/svgo v0.0.0-20211024235047-1546f124cd8b // indirect
	github.com/go-zeromq/goczmq/v4 v4.2.2 // indirect
	github.com/golang/freetype v0.0.0-20170609003504-e2365dfdc4a0 // indirect
	github.com/google/go-cmp v0.7.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
)
