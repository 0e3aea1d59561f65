// Package schema says which values a type allows, and gives a value the form
// that its type calls for.
package schema

import (
	"slices"
	"strings"

	modelv1 "github.com/tutti-tosca/tutti/pkg/gen/tutti/model/v1"
)

// The primitive types, which have no entry in Types.
const (
	String    = "string"
	Integer   = "integer"
	Float     = "float"
	Boolean   = "boolean"
	Bytes     = "bytes"
	Nil       = "nil"
	Timestamp = "timestamp"
	Version   = "version"
	Range     = "range"
	List      = "list"
	Map       = "map"
)

// Scalar is the abstract type that 2.0's scalar types derive from. No value has it.
const Scalar = "scalar"

// IsPrimitive reports whether name is one of the primitive types.
func IsPrimitive(name string) bool {
	switch name {
	case String, Integer, Float, Boolean, Bytes, Nil, Timestamp, Version, Range, List, Map:
		return true
	}
	return false
}

// PrimitiveOf returns the type whose form v has: a primitive, Scalar, or "" for a stub.
func PrimitiveOf(v *modelv1.Value) string {
	switch v.GetKind().(type) {
	case nil:
		return Nil
	case *modelv1.Value_Text:
		return String
	case *modelv1.Value_Integer:
		return Integer
	case *modelv1.Value_Float:
		return Float
	case *modelv1.Value_Boolean:
		return Boolean
	case *modelv1.Value_Bytes:
		return Bytes
	case *modelv1.Value_Timestamp:
		return Timestamp
	case *modelv1.Value_Version:
		return Version
	case *modelv1.Value_Scalar:
		return Scalar
	case *modelv1.Value_List:
		return List
	case *modelv1.Value_Map:
		return Map
	}
	return ""
}

// Derives reports whether the type called name is ancestor or derives from it.
func Derives(types map[string]*modelv1.Type, name, ancestor string) bool {
	return name == ancestor || slices.Contains(types[name].GetAncestors(), ancestor)
}

// SensitiveName reports whether a name marks its value as a secret. It errs
// towards secrecy, as a definition can say "sensitive: false".
func SensitiveName(name string) bool {
	name = strings.ToLower(name)
	for _, word := range [...]string{"password", "pwd", "secret", "token", "private_key", "private-key", "privatekey"} {
		if strings.Contains(name, word) {
			return true
		}
	}
	return false
}
