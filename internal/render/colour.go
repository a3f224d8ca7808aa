package render

import (
	"image/color"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Colour is the terminal's default, or one of its eight basic colours.
type Colour uint8

// String returns the colour's name, which is empty for the default.
func (c Colour) String() string {
	return [...]string{"", "black", "red", "green", "yellow", "blue", "magenta", "cyan", "white"}[c]
}

// Style is how a program asked for text to be drawn.
type Style struct {
	Foreground, Background Colour
	Bold, Faint, Underline bool
}

// Span is text of one Style.
type Span struct {
	Style
	Text string
}

// ColouredScreen is Screen with the styles kept. Each colour becomes the nearest basic one.
func ColouredScreen(output string) (spans []Span) {
	s := screen{lines: [][]byte{nil}, styles: map[int][]Style{}}
	s.play(output)
	var (
		style Style
		text  strings.Builder
	)
	endSpan := func() {
		if text.Len() > 0 {
			spans = append(spans, Span{style, strings.ToValidUTF8(text.String(), "")})
			text.Reset()
		}
	}
	for row, line := range s.lines {
		if row > 0 {
			text.WriteByte('\n')
		}
		for i, b := range line {
			if s.styles[row][i] != style {
				endSpan()
				style = s.styles[row][i]
			}
			text.WriteByte(b)
		}
	}
	endSpan()
	return spans
}

// after returns the style after an SGR sequence with those parameters.
func (s Style) after(params ansi.Params) Style {
	if len(params) == 0 {
		return Style{}
	}
	for i := 0; i < len(params); i++ {
		switch code := params[i].Param(0); {
		case code == 0:
			s = Style{}
		case code == 1:
			s.Bold = true
		case code == 2:
			s.Faint = true
		case code == 22:
			s.Bold, s.Faint = false, false
		case code == 4, code == 24:
			s.Underline = code == 4
		case code/10 == 3, code/10 == 9:
			s.Foreground, i = colourAt(params, i)
		case code/10 == 4, code/10 == 10:
			s.Background, i = colourAt(params, i)
		case code == 58: // the colour of an underline
			_, i = colourAt(params, i)
		}
		for i < len(params) && params[i].HasMore() { // as in "4:3", a curly underline
			i++
		}
	}
	return s
}

// colourAt reads the colour that begins at params[i], and returns the index of its last parameter.
func colourAt(params ansi.Params, i int) (_ Colour, last int) {
	const basic, extended = 8, 8
	switch digit := params[i].Param(0) % 10; {
	case digit < basic:
		return Colour(digit + 1), i
	case digit == extended:
		var exact color.Color
		length := ansi.ReadStyleColor(params[i:], &exact)
		if length == 0 || exact == nil {
			return 0, len(params)
		}
		return Colour(ansi.Convert16(exact)%basic + 1), i + length - 1
	default:
		return 0, i
	}
}
