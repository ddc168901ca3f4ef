controllers:
  resource: ../src/Controller/
  type: annotation
