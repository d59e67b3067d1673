//go:build !js

package remote

const dialAdvice = "; is eigenpad serve running there?"
