// A Typst document, filled in by Jinja. Text and tables print as markup, a figure as SVG bytes.
#set document(title: [{{ title }}], date: none)
#set page(paper: "a4", margin: 2cm, numbering: "1")
#set text(font: "DejaVu Sans", size: 9.5pt, features: (liga: 0))
#set par(leading: 0.7em, spacing: 1em)
#set super(typographic: false, size: 0.75em)
#set table(inset: (x: 5pt, y: 3.5pt), stroke: (_, y) => if y < 2 { (top: 0.5pt) })
#set table.hline(stroke: 0.5pt)
#show table: set text(size: 8.5pt)
#show heading.where(level: 1): set block(below: 1.2em)
#show heading.where(level: 2): set block(above: 1.7em, below: 0.8em)
#show heading.where(level: 2): set text(size: 10.5pt)
// A state is never broken across lines, and a very long number may be.
#show regex("[+−?*]{2,32}|[0-9]{24}|[○●]{24}"): box

#let aside(body) = text(size: 8.5pt, fill: luma(70), body)
#let picture(svg, largest) = layout(room => {
  let (width, height) = measure(image(svg))
  let scale = calc.min(0.7, room.width / width, largest / height)
  align(center, image(svg, width: width * scale))
})

= {{ title }}{% if solutions %}: solutions{% endif %}


{{ network }}

{% for figure in wiring %}
#picture({{ figure }}, 7.5cm)
{% endfor %}

{{ conventions }}

{% for question in questions %}
== Question {{ question.id }} #h(1fr) #aside(text(weight: "regular")[{{ question.points }}])

#block(sticky: true)[{{ question.text }}

{{ question.conventions }}]

#aside[{{ question.terms }} {% if not solutions %}{{ question.form }}{% endif %}]

{% if solutions %}
{{ question.working[:-1] }}

#block(sticky: true, width: 100%)[{{ question.working[-1:] }}]

#block(stroke: (left: 1.5pt), inset: (left: 8pt, y: 3pt))[
#block(sticky: true, below: 0.7em)[*Answer*]
{{ question.answer }}

{% if question.note %}
#aside[{{ question.note }}]
{% endif %}
]
{% endif %}
{% endfor %}

{% if figures %}
== Figures

{% endif %}
{% for figure in figures %}
#picture({{ figure }}, 21cm)
{% endfor %}
