from django.template import Library

from ratings.assignment.panel import has_panel

register = Library()
register.filter(has_panel)
