// Package e2e tests both programs as users run them.
package e2e
