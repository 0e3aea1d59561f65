module github.com/tutti-tosca/tutti/test

go 1.26.0

replace github.com/tutti-tosca/tutti => ../
