// This module holds no Go. It keeps node_modules out of ./... and this folder out of go install.
module web

go 1.26.0
