"""Part I: the adaptive time-delay network of Ourdighi, Ouksili and Benyettou."""

from pedagogy.delays.classifier import History, PhonemeClassifier
from pedagogy.delays.network import Adam, Diverged, Gradient, Network

__all__ = ["Adam", "Diverged", "Gradient", "History", "Network", "PhonemeClassifier"]
