//go:build !linux

package cores

const canLook = false

func unused(enough int) int { return enough }
