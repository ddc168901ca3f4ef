shipping:
  resource: ../../src/Shipping/QuoteController.php
  type: annotation
