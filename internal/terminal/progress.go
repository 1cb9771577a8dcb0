package terminal

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"
)

const barWidth = 30

// Progress tells a person what is going on. It is safe for concurrent use.
type Progress struct {
	out     io.Writer
	animate bool
	redact  func(string) string

	mu       sync.Mutex
	warnings []string
	bars     []*Bar
	drawn    int
}

// NewProgress writes lines to out, each passed through redact. With animate, bars are redrawn in place below them.
func NewProgress(out io.Writer, animate bool, redact func(string) string) *Progress {
	return &Progress{out: out, animate: animate, redact: redact}
}

// Printf writes a line.
func (p *Progress) Printf(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.write(ForLog(p.redact(fmt.Sprintf(format, args...))) + "\n")
}

// Warnf writes a warning, once however often it is raised, and remembers it.
func (p *Progress) Warnf(format string, args ...any) {
	p.mu.Lock()
	defer p.mu.Unlock()
	warning := p.redact(fmt.Sprintf(format, args...))
	if !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
		p.write("Warning: " + ForLog(warning) + "\n")
	}
}

// WarnAll writes each of the warnings.
func (p *Progress) WarnAll(warnings []string) {
	for _, warning := range warnings {
		p.Warnf("%s", warning)
	}
}

// Warnings returns the warnings so far.
func (p *Progress) Warnings() []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return append([]string{}, p.warnings...)
}

// write puts text where the bars were, and draws them again below it.
func (p *Progress) write(text string) {
	const eraseLineAbove = "\x1b[A\x1b[2K"
	text = strings.Repeat(eraseLineAbove, p.drawn) + text
	for _, bar := range p.bars {
		text += bar.line()
	}
	p.drawn = len(p.bars)
	_, _ = io.WriteString(p.out, text) // nobody to tell if stderr is gone
}

// Bar follows a copy of a known number of rows.
type Bar struct {
	progress    *Progress
	label       string
	done, total int64
}

func (b *Bar) percent() int64 { return b.done * 100 / b.total }

func (b *Bar) line() string {
	filled := int(b.done * barWidth / b.total)
	gauge := strings.Repeat("#", filled) + strings.Repeat("-", barWidth-filled)
	return fmt.Sprintf("%-20.20s [%s] %3d%% of %s\n", b.label, gauge, b.percent(), Count(b.total))
}

// Bar starts a bar. Close it when the work ends, well or not.
func (p *Progress) Bar(label string, total int64) *Bar {
	p.mu.Lock()
	defer p.mu.Unlock()
	bar := &Bar{progress: p, label: Inline(label), total: max(total, 1)}
	if p.animate {
		p.bars = append(p.bars, bar)
		p.write("")
	}
	return bar
}

// Add counts rows as done. Off a terminal it writes a plain line.
func (b *Bar) Add(rows int64) {
	p := b.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	b.done = min(b.done+rows, b.total)
	if p.animate {
		p.write("")
	} else {
		p.write(fmt.Sprintf("%s: read %s of %s (%d%%)\n", b.label, Count(b.done), Plural(b.total, "row"), b.percent()))
	}
}

// Close takes the bar off the screen.
func (b *Bar) Close() {
	p := b.progress
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bars = slices.DeleteFunc(p.bars, func(other *Bar) bool { return other == b })
	p.write("")
}
