//go:build !amd64 || noasm

package kernel

var mix, addGumbel = mixUnfused, addGumbelGo
